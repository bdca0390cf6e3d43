"""Old gym's built-in env classes, most of them served by today's gymnasium."""
