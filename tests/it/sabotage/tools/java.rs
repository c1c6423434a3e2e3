use super::*;

const LEGACY_FILE: &str = "src/main/java/shop/Legacy.java";
const CART_FILE: &str = "src/main/java/shop/Cart.java";

const LEGACY: &str = "package shop;

class Legacy {
    String label = 3;

    int weight(int count) {
        if (count == 0) return margin;
        return count * 3;
    }
}
";

const POM: &str = r#"<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>invalid.example</groupId>
  <artifactId>shop</artifactId>
  <version>1.0</version>
  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <build>
    <plugins>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
    </plugins>
  </build>
</project>
"#;

const RULES: &str = r#"<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "configuration_1_3.dtd">
<module name="Checker">
  <module name="TreeWalker">
    <module name="NeedBraces"/>
    <module name="MagicNumber"/>
  </module>
</module>
"#;

fn project(config: &[(&'static str, &'static str)]) -> Tool {
    let sources = [(LEGACY_FILE, LEGACY), (CART_FILE, "package shop;\n\nclass Cart {\n    int total;\n}\n")];
    Tool {
        files: [config, &sources].concat(),
        clean: &[
            Replace(CART_FILE, "total;\n", "total;\n    int size;\n"),
            Write("src/main/java/shop/Tax.java", "package shop;\n\nclass Tax {\n    int percent;\n}\n"),
        ],
        shift: &[Prepend(LEGACY_FILE, "// Kept for old orders.\n\n")],
        new_error: &[Replace(CART_FILE, "size;\n", "size;\n    String title = 3;\n")],
        ..Tool::default()
    }
}

pub fn javac() -> Tool {
    Tool {
        name: "javac",
        command: "javac @options -d build src/main/java/shop/*.java",
        broken_config: &[Append("options", "--check-prices\n")],
        crash: &[Append("options", "-cp prices.jar\n"), Write("prices.jar", "This is no archive.\n")],
        ..project(&[("options", "-Xlint:all\n")])
    }
}

pub fn checkstyle() -> Tool {
    Tool {
        name: "checkstyle",
        command: "checkstyle -c rules.xml -f xml -o checkstyle-result.xml src",
        report: Some("checkstyle-result.xml"),
        broken_config: &[Replace("rules.xml", "NeedBraces", "NeedBrackets")],
        crash: &[Append("src/main/java/shop/Tax.java", "class Unfinished {\n")],
        ..project(&[("rules.xml", RULES)])
    }
}

pub fn maven() -> Tool {
    Tool {
        name: "maven",
        command: "mvn --offline --batch-mode compile",
        broken_config: &[Replace("pom.xml", "target>17", "target>99")],
        crash: &[Replace(
            "pom.xml",
            "  <build>",
            "  <dependencies>
    <dependency><groupId>invalid.example</groupId><artifactId>till</artifactId><version>1.0</version></dependency>
  </dependencies>
  <build>",
        )],
        ..project(&[("pom.xml", POM)])
    }
}

pub fn gradle() -> Tool {
    Tool {
        name: "gradle",
        command: "gradle --no-daemon --offline compileJava",
        broken_config: &[Append("build.gradle", "compileJava.options.strictness = 11\n")],
        crash: &[Append("build.gradle", "compileJava.doFirst { Runtime.runtime.halt(1) }\n")],
        ..project(&[("settings.gradle", "rootProject.name = 'shop'\n"), ("build.gradle", "plugins { id 'java' }\n")])
    }
}
