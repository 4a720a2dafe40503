"""AsciiDoc as HTML. Python has no well-kept parser for it, so this follows Asciidoctor's rules."""
