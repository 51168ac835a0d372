package dev.tarn.engine.context;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.pipeline.PipelineId;
import java.util.List;

/**
 * What makes a session a pipeline's. It may change the tables that the pipeline keeps, and its user
 * need not be one who can log in.
 *
 * @param fences go with each of its commits
 */
public record Mandate(PipelineId pipeline, List<Attachment> fences) {}
