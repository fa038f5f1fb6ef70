"""Settings of the model server and the local stack."""

import os
import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from nosograph.errors import NosographError


def _server_url(text: str) -> str:
    url = HttpUrl(text)
    if url.username or url.password or url.query:
        # Messages and noso.info show the address.
        raise ValueError("it should hold no user, password or query; a key has a setting of its own")
    return str(url).rstrip("/")


def _api_key(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", key.get_secret_value()):
        raise ValueError("it should be ASCII without spaces")
    return key


ServerUrl = Annotated[str, AfterValidator(_server_url)]
ApiKey = Annotated[SecretStr, AfterValidator(_api_key)]
Port = Annotated[int, Field(ge=1, le=65535)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]

DEFAULT_HOME = Path("~/.nosograph")
SMALL_LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Settings(BaseSettings):
    """Each is NOSOGRAPH_<NAME> in the environment, or in settings.env in the home folder."""

    model_config = SettingsConfigDict(
        env_prefix="NOSOGRAPH_", env_nested_delimiter="__", env_ignore_empty=True, extra="ignore"
    )

    home: Folder = DEFAULT_HOME
    server_port: Port = 7690
    bolt_port: Port = 7687
    http_port: Port = 7474
    metrics_port: Port | None = None
    neo4j_version: str = Field("5.26.30", pattern=r"^(5\.26|20\d\d\.\d\d)\.\d+$")
    neo4j_heap: str = Field("2g", pattern=r"^\d+[mMgG]$")
    gds: bool = False
    # SQLAlchemy URLs of patient databases, each as NOSOGRAPH_CONNECTIONS__<NAME>.
    connections: dict[str, SecretStr] = Field(default_factory=dict)
    source_memory: str = Field("4GB", pattern=r"^\d+[MG]B$")
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    embedding_url: ServerUrl | None = None
    embedding_api_key: ApiKey | None = None
    reranker_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    llm_model: str = SMALL_LANGUAGE_MODEL
    llm_url: ServerUrl | None = None
    llm_api_key: ApiKey | None = None
    llm_max_tokens: int = Field(1024, ge=1)
    llm_weight: float | None = Field(None, ge=0, le=1)
    gretriever_model: str = SMALL_LANGUAGE_MODEL
    gretriever_graph_tokens: bool = True
    gretriever_url: ServerUrl | None = None
    gretriever_api_key: ApiKey | None = None
    reviewer_model: str = SMALL_LANGUAGE_MODEL
    remote_concurrency: int = Field(16, ge=1, le=1024)
    remote_timeout_seconds: float = Field(120, gt=0)

    @property
    def llm_is_small(self) -> bool:
        """Whether it is the built-in one. A server may answer with any model, whatever name it is sent."""
        return not self.llm_url and self.llm_model == SMALL_LANGUAGE_MODEL


def load_settings() -> Settings:
    home = Path(os.environ.get("NOSOGRAPH_HOME") or DEFAULT_HOME).expanduser()
    try:
        return Settings(_env_file=home / "settings.env")
    except ValidationError as error:
        problem = error.errors()[0]
        raise NosographError(f"NOSOGRAPH_{str(problem['loc'][0]).upper()}: {problem['msg']}.") from None
