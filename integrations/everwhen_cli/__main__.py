"""Run the command as `python -m everwhen_cli`."""

from everwhen_cli import main

if __name__ == "__main__":
    main()
