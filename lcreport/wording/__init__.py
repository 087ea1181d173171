"""Every sentence that depends on data. A clause is written only where the analysis tested it."""
