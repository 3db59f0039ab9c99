"""Items against labels."""
