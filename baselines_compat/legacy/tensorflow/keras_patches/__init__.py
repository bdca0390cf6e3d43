"""What Keras 2.2 had and `tf.keras` lacks, added to its classes when TensorFlow is loaded."""
