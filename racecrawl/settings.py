BOT_NAME = "racecrawl"
SPIDER_MODULES = ["racecrawl.spiders"]
COMMANDS_MODULE = "racecrawl.commands"
