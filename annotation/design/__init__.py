"""Who hears what, in which order, and on which side. All chance comes from one seeded generator."""
