"""Write report.schema.json from the report's types."""

import json
from pathlib import Path

from lcreport.core import codec
from lcreport.core.report import StoredReport

schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | codec.schema(StoredReport)
Path(__file__).with_name("report.schema.json").write_text(json.dumps(schema, indent=1) + "\n")
