//! Both builds work offline, on Debian's libraries.

use crate::sample::Sample;

const FILES: [(&str, &str); 4] = [
    (".gitignore", "target\nbuild\n.gradle\n"),
    (
        "src/main/java/shop/Cart.java",
        "package shop;\nclass Cart {\n  static int gross(int cents) { return cents + cents / 5; }\n  static int empty() { return 0; }\n}\n",
    ),
    (
        "src/test/java/shop/VatTest.java",
        "package shop;\npublic class VatTest {\n  @org.junit.Test public void addsVat() {\n    org.junit.Assert.assertEquals(120, Cart.gross(100));\n  }\n}\n",
    ),
    (
        "src/test/java/shop/EmptyTest.java",
        "package shop;\npublic class EmptyTest {\n  @org.junit.Test public void isFree() { org.junit.Assert.assertEquals(0, Cart.empty()); }\n}\n",
    ),
];
const BUG: &str = "sed -i 's,/ 5,/ 10,' src/main/java/shop/Cart.java";
const OTHER_BUG: &str = "sed -i 's,return 0,return 1,' src/main/java/shop/Cart.java";
const TEST: &str = "src/test/java/shop/VatTest.java";
const REASON: [&str; 3] = ["addsVat", "VatTest.java:4", "110"];

const POM: &str = r#"plugin() {
    version=$(ls /usr/share/maven-repo/org/apache/maven/plugins/$1 | sort -V | tail -1)
    echo "<plugin><artifactId>$1</artifactId><version>$version</version></plugin>"
}
cat > pom.xml <<END
<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>$(plugin maven-resources-plugin)$(plugin maven-compiler-plugin)$(plugin maven-surefire-plugin)</plugins></build>
</project>
END
mkdir .mvn && printf -- '--offline\n-Dmaven.repo.local=/usr/share/maven-repo\n' > .mvn/maven.config"#;

#[test]
fn maven() {
    let sample = Sample::new(&FILES, POM, "maven-test");
    sample.reports(BUG, "maven-test", &REASON);
    sample.narrows("maven-test", TEST, BUG, OTHER_BUG);
    let skip = "sed -i 's,<properties>,&<skipTests>true</skipTests>,' pom.xml";
    sample.reports(&format!("{BUG}\n{skip}"), "maven-test", &["test"]);
}

#[test]
fn gradle() {
    let setup = r#"echo org.gradle.daemon=false > gradle.properties
        echo "apply plugin: 'java'
        dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }" > build.gradle"#;
    let sample = Sample::new(&FILES, setup, "gradle-test");
    sample.reports(BUG, "gradle-test", &REASON);
    sample.narrows("gradle-test", TEST, BUG, OTHER_BUG);
    sample.reports("echo 'test.enabled = false' >> build.gradle", "gradle-test", &["test"]);
}
