"""What the families of single losses share: censoring, truncation and limited moments."""
