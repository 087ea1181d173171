"""Templates, styles and fonts, installed as lcreport.templates."""
