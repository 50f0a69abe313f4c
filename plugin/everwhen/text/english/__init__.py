"""Every English word list and phrase: dates, statements, remarks and questions."""
