"""The method of Zilio and others (2011): rules over association measures."""
