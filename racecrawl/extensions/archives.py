from racecrawl.component import Component


class Archives(Component):
    pass
