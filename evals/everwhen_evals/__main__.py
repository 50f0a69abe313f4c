"""`python -m everwhen_evals` is `everwhen eval`."""

from everwhen_evals.cli import app

if __name__ == "__main__":
    app(prog_name="everwhen eval")
