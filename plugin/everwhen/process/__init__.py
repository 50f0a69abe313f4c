"""What threads, forks and processes must agree on."""
