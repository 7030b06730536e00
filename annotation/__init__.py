"""What people do in a listening study, and what their answers mean."""
