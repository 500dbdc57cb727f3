"""Steps that run code which was not written for reprkit."""
