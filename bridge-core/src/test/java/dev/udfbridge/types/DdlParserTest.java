package dev.udfbridge.types;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.SetupException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DdlParserTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          LONG                                     | bigint
          Integer                                  | int
          byte                                     | tinyint
          short                                    | smallint
          real                                     | float
          timestamp_ltz                            | timestamp
          time(6)                                  | time
          decimal                                  | decimal(10,0)
          numeric ( 5 )                            | decimal(5,0)
          INTERVAL DAY  TO SECOND                  | interval day to second
          map < string , array<long> >             | map<string,array<bigint>>
          struct<>                                 | struct<>
          a int, b: string                         | struct<a:int,b:string>
          date date, interval int                  | struct<date:date,interval:int>
          interval string                          | struct<interval:string>
          `a ``b``, c` int                         | struct<`a ``b``, c`:int>
          größe double                             | struct<`größe`:double>
          a int NOT NULL COMMENT 'x, y', b boolean | struct<a:int,b:boolean>
          """)
  void readsSparksSpellings(String ddl, String plain) {
    assertThat(DataType.parse(ddl)).hasToString(plain);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ""                     | position 1, but found the end
          strng                  | position 1, but found 'strng'
          array<int              | expected '>' at position 10
          array<int>>            | expected the end at position 11
          map<int>               | expected ','
          a int,                 | a field's name
          a int, a long          | a name that no other field has
          decimal(39,0)          | precision runs from 1 to 38
          decimal(2,3)           | the scale from 0 to the precision
          decimal(99999999999)   | a number
          map<void,int>          | never NULL
          interval year to month | interval day to second
          """)
  void saysWhatIsWrongAndWhere(String ddl, String message) {
    assertRefused(ddl, message);
  }

  @Test
  void nestingAndLengthAreBounded() {
    assertThat(DataType.parse(nested(DataType.MAX_DEPTH))).hasToString(nested(DataType.MAX_DEPTH));
    assertRefused(nested(DataType.MAX_DEPTH + 1), "at most 30 levels");
    assertRefused(nested(100_000), "at most 30 levels");
    assertRefused(" ".repeat(2 << 20) + "int", "characters long");
    assertRefused("`" + "a``".repeat(100_000), "Cannot read the type");
  }

  private static String nested(int depth) {
    return "array<".repeat(depth) + "int" + ">".repeat(depth);
  }

  private static void assertRefused(String ddl, String message) {
    assertThatThrownBy(() -> DataType.parse(ddl))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(message);
  }
}
