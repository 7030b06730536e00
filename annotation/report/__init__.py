"""The report: `analysis` computes, `sections` lay out, `charts` draw and `formats` write."""
