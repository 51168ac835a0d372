package dev.tarn.table;

import java.util.ArrayList;
import java.util.List;

/**
 * The schema that stands for a nested namespace: its levels joined by dots. A dot within a level
 * has a backslash before it, and backslashes that come before a dot or end a level are doubled.
 * Every namespace has one name, and every name one namespace.
 */
public final class SchemaNames {
  private SchemaNames() {}

  public static String of(List<String> levels) {
    StringBuilder name = new StringBuilder();
    for (int i = 0; i < levels.size(); i++) {
      int backslashes = 0;
      for (char c : levels.get(i).toCharArray()) {
        name.append(c == '.' ? "\\".repeat(backslashes + 1) : "").append(c);
        backslashes = c == '\\' ? backslashes + 1 : 0;
      }
      if (i < levels.size() - 1) {
        name.append("\\".repeat(backslashes)).append('.');
      }
    }
    return name.toString();
  }

  public static List<String> levels(String name) {
    List<String> levels = new ArrayList<>();
    StringBuilder level = new StringBuilder();
    int backslashes = 0;
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c == '.') {
        level.setLength(level.length() - (backslashes + 1) / 2);
      }
      if (c == '.' && backslashes % 2 == 0) {
        levels.add(level.toString());
        level.setLength(0);
      } else {
        level.append(c);
      }
      backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    levels.add(level.toString());
    return List.copyOf(levels);
  }
}
