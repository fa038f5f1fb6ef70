from nosograph.config import Config


class DocumentsAskConfig(Config):
    pass


def ask_documents():
    pass


def answer_from():
    pass
