from racecrawl.component import Component


class TrapMiddleware(Component):
    pass
