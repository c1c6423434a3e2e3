pub fn never_pass(_: &super::tool::Tool) {}
