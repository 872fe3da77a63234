"""A result on its page: how to judge, the verdict, and the detail."""
