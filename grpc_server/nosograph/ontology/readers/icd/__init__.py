"""The editions of ICD-10, in the formats that their publishers use."""
