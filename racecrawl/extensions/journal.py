from racecrawl.component import Component


class Journal(Component):
    pass
