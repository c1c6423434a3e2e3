use super::*;

const LEGACY: &str = r#"require "tmpdir"

RSpec.describe "Old orders" do
  it "start open" do
    expect(Object.new).to respond_to(:open?)
  end

  it "keep a receipt" do
    File.read(File.join(Dir.mktmpdir, "receipt"))
  end
end
"#;

const TOTAL: &str = r#"RSpec.describe "The total" do
  it "adds up prices" do
    expect(total([20, 22])).to eq(42)
  end
end
"#;

pub fn rspec() -> Tool {
    Tool {
        name: "rspec",
        command: "rspec",
        files: vec![
            (".rspec", "--require cart\n"),
            ("lib/cart.rb", "def total(prices)\n  prices.sum\nend\n"),
            ("spec/legacy_spec.rb", LEGACY),
            ("spec/total_spec.rb", TOTAL),
        ],
        clean: &[
            Append("lib/cart.rb", "\ndef size(prices)\n  prices.length\nend\n"),
            Write("spec/size_spec.rb", "RSpec.describe \"The size\" do\n  it { expect(size([1])).to eq(1) }\nend\n"),
        ],
        shift: &[Prepend("spec/legacy_spec.rb", "# Kept for old orders.\n\n")],
        new_error: &[Replace("lib/cart.rb", "prices.sum", "prices.sum + 1")],
        broken_config: &[Append(".rspec", "--require till\n")],
        // RSpec still prints its summary, with the old failures alone.
        crash: &[Replace("lib/cart.rb", "prices.sum", "abort \"the till is offline\"")],
        tests: Some(Tests { old: ["start open", "keep a receipt"], broken: "adds up prices", assertion: "got: 43" }),
        ..Tool::default()
    }
}
