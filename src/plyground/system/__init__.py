"""What any program needs: errors, files, progress, settings, seeds and worker processes."""
