"""Sessions become proposals, each with a quotation that code has checked."""
