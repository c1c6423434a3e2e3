//! What a justification, an override or an ignore comment holds for.
