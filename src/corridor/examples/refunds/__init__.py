"""The reference application: a support assistant that can refund, for several tenants."""
