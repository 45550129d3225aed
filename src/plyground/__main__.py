"""`python -m plyground` is the `plyground` command."""

from plyground.cli.main import main

if __name__ == "__main__":
    main()
