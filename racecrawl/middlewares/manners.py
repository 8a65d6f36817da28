from racecrawl.component import Component


class MannersMiddleware(Component):
    pass
