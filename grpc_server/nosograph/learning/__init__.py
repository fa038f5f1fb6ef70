"""What all trained models share."""
