"""Settings of the model server and the local stack."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from nosograph.errors import NosographError

Port = Annotated[int, Field(ge=1, le=65535)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]

DEFAULT_HOME = Path("~/.nosograph")


class Settings(BaseSettings):
    """Each is NOSOGRAPH_<NAME> in the environment, or in settings.env in the home folder."""

    model_config = SettingsConfigDict(env_prefix="NOSOGRAPH_", env_ignore_empty=True, extra="ignore")

    home: Folder = DEFAULT_HOME
    server_port: Port = 7690
    bolt_port: Port = 7687
    http_port: Port = 7474
    neo4j_heap: str = Field("2g", pattern=r"^\d+[mMgG]$")
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"


def load_settings() -> Settings:
    home = Path(os.environ.get("NOSOGRAPH_HOME") or DEFAULT_HOME).expanduser()
    try:
        return Settings(_env_file=home / "settings.env")
    except ValidationError as error:
        problem = error.errors()[0]
        raise NosographError(f"NOSOGRAPH_{str(problem['loc'][0]).upper()}: {problem['msg']}.") from None
