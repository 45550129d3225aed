"""The `tracking` section of the parameters. It can be read without importing MLflow."""

from pydantic import Field

from plyground.system.settings import Settings

DATABASE = "mlflow.db"


class TrackingSettings(Settings):
    uri: str | None = Field(None, pattern=r"^(databricks$|[a-z][a-z0-9+]*://)")
    """Such as http://HOST:5000, databricks or a database URL; null is SQLite in mlruns/"""
    experiment: str | None = Field(None, min_length=1, max_length=200)
    """MLflow's experiment; null is the game's name"""
    run_name: str | None = Field(None, min_length=1, max_length=200)
    """null makes a name from the network and the run's hash; a DVC experiment has its own"""
