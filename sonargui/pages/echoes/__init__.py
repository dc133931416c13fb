"""The echo viewer: look at the recordings, label them, and leave out faulty ones."""
