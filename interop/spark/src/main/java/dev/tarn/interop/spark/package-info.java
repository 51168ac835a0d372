/** The program that runs within Spark. It knows nothing of Tarn, as a user's job would not. */
package dev.tarn.interop.spark;
