pub fn are_shown(_: &super::tool::Tool) {}
pub fn keep_their_ids(_: &super::tool::Tool) {}
pub fn are_waived_alone(_: &super::tool::Tool) {}
