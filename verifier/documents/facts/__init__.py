"""What a page has stated, and how far each statement reaches."""
