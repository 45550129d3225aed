"""What the first release offered its users, and the check that an answer still has that release's keys."""

from ruamel.yaml import YAML
from support import FIXTURES

RELEASE = YAML(typ="safe").load(FIXTURES / "release" / "interface.yaml")


def has_key(answer, path):
    """Whether a JSON answer has the key at this dotted path. A `*` stands for any item of a list or value of a map."""
    first, _, rest = path.partition(".")
    if first == "*":
        items = answer.values() if isinstance(answer, dict) else answer if isinstance(answer, list) else []
        return any(has_key(item, rest) for item in items)
    if not isinstance(answer, dict) or first not in answer:
        return False
    return not rest or has_key(answer[first], rest)


def assert_promised_keys(name, answer):
    """Fail if the answer lacks a key that `json_keys` lists under this name. More keys are welcome."""
    lost = [path for path in RELEASE["json_keys"][name] if not has_key(answer, path)]
    assert not lost, f"'{name}' no longer gives {lost}"
