//! `bob viewpoints`: lists the viewpoints that a model can use.

use anyhow::Result;
use bob_api::list_viewpoints;

use crate::terminal::print_line;

pub fn print_viewpoints() -> Result<()> {
    print_line(format!("{:<15}{:<10}meaning", "viewpoint", "predicts"))?;
    for feature in list_viewpoints() {
        let target = feature.target.map_or("", |target| target.name());
        print_line(format!("{:<15}{target:<10}{}", feature.name, feature.description))?;
    }
    let tests = list_viewpoints().iter().filter(|feature| feature.is_test());
    let test_names: Vec<_> = tests.map(|feature| feature.name).collect();
    print_line(format!(
        "\nA colon links viewpoints, as in cpint:dur.\n\
         A thread sees only the notes that pass a test, as in thr-cpint-fiph. The tests are {}.",
        test_names.join(", ")
    ))
}
