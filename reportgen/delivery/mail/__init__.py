"""Email: who is due a message, what it says, and how it reaches the server."""
