"""Layout, styles and wording of the report and its emails."""
