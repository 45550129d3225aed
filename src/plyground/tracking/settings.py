"""The `tracking` section of the parameters, which `params.yaml` explains."""

from pydantic import Field

from plyground.system.settings import Settings

DATABASE = "mlflow.db"


class TrackingSettings(Settings):
    uri: str | None = Field(None, pattern=r"^(databricks$|[a-z][a-z0-9+]*://)")
    experiment: str | None = Field(None, min_length=1, max_length=200)
    run_name: str | None = Field(None, min_length=1, max_length=200)
