"""Run the command line as ``python -m sulearn``."""

from sulearn.app.commands.main import main

if __name__ == "__main__":
    raise SystemExit(main())
