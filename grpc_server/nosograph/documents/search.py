from nosograph.config import Config


class DocumentsSearchConfig(Config):
    pass


def search_documents():
    pass
