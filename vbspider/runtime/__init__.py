"""Running the steps for many pages at once: the engine, its workers, and the choice of render path."""
