"""Word and PDF files, each as the fields and the HTML of a page."""
