package dev.udfbridge.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** The layering. It is checked here because the command sees every module below it. */
class ArchitectureTest {
  private static final String[] CORE = {
    "dev.udfbridge.core..", "dev.udfbridge.error..", "dev.udfbridge.types.."
  };
  private static final String[] APPLICATIONS = {
    "dev.udfbridge.duckdb..", "dev.udfbridge.lab..", "dev.udfbridge.cli.."
  };
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.udfbridge");

  @Test
  void aModuleUsesOnlyThoseBelowIt() {
    // spotless:off
    layeredArchitecture().consideringOnlyDependenciesInLayers()
        .layer("core").definedBy(CORE)
        .layer("pickle").definedBy("dev.udfbridge.pickle..")
        .layer("arrow").definedBy("dev.udfbridge.arrow..")
        .layer("engine").definedBy("dev.udfbridge", "dev.udfbridge.engine..")
        .layer("duckdb").definedBy("dev.udfbridge.duckdb..")
        .optionalLayer("lab").definedBy("dev.udfbridge.lab..")
        .layer("cli").definedBy("dev.udfbridge.cli..")
        .whereLayer("core").mayNotAccessAnyLayer()
        .whereLayer("pickle").mayOnlyAccessLayers("core")
        .whereLayer("arrow").mayOnlyAccessLayers("core")
        .whereLayer("engine").mayOnlyAccessLayers("core", "pickle", "arrow")
        .whereLayer("duckdb").mayOnlyBeAccessedByLayers("lab", "cli")
        .whereLayer("lab").mayOnlyBeAccessedByLayers("cli")
        .whereLayer("cli").mayNotBeAccessedByAnyLayer()
        .ensureAllClassesAreContainedInArchitecture()
        .check(CLASSES);
    // spotless:on
  }

  @Test
  void coreKnowsNoSerializer() {
    noClasses()
        .that()
        .resideInAnyPackage(CORE)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("net.razorvine..", "dev.udfbridge.pickle..", "dev.udfbridge.arrow..")
        .check(CLASSES);
  }

  @Test
  void theFrontDoorHoldsOnlyWhatUsersNeed() {
    classes()
        .that()
        .resideInAPackage("dev.udfbridge")
        .and()
        .areTopLevelClasses()
        .and()
        .doNotHaveSimpleName("package-info")
        .should()
        .bePublic()
        .check(CLASSES);
  }

  @Test
  void theCommandIsALayerOverThePublicApi() {
    noClasses()
        .that()
        .resideInAPackage("dev.udfbridge.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.udfbridge.core..", "dev.udfbridge.engine..")
        .check(CLASSES);
  }

  @Test
  void theLibraryIsAGoodGuestInItsJvm() {
    fields()
        .that()
        .areStatic()
        .and()
        .areDeclaredInClassesThat()
        .resideOutsideOfPackages(APPLICATIONS)
        .should()
        .beFinal()
        .check(CLASSES);
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.udfbridge.cli..")
        .should()
        .callMethod(System.class, "setProperty", String.class, String.class)
        .orShould()
        .callMethod(System.class, "exit", int.class)
        .orShould()
        .accessField(System.class, "out")
        .orShould()
        .accessField(System.class, "err")
        .check(CLASSES);
  }
}
