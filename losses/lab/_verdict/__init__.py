"""From the answers of several methods to a choice, in words and as a report."""
