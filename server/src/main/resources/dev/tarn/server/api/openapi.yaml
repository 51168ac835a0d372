openapi: 3.0.3
info:
  title: Tarn's branches, tags and pipes
  version: "1"
  description: >-
    Each request runs as SQL of its caller, with their rights and limits, and is audited.
    A field without a value is left out. Unknown fields and parameters are refused, except in an S3 event.
servers:
  - url: /api/v1
security:
  - bearer: []

paths:
  /branches:
    get:
      operationId: listBranches
      summary: The branches that the caller may know, by name
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: A page of branches
          content: {application/json: {schema: {$ref: "#/components/schemas/Branches"}}}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createBranch
      summary: Creates a branch
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewBranch"}}}
      responses:
        "201":
          description: The new branch
          headers: {Location: {$ref: "#/components/headers/Location"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Branch"}}}
        "404": {$ref: "#/components/responses/Missing"}
        "409": {$ref: "#/components/responses/Refused"}
        default: {$ref: "#/components/responses/Failure"}

  /branches/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: getBranch
      summary: One branch
      responses:
        "200":
          description: The branch
          content: {application/json: {schema: {$ref: "#/components/schemas/Branch"}}}
        "404": {$ref: "#/components/responses/Missing"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: dropBranch
      summary: Drops a branch
      parameters:
        - $ref: "#/components/parameters/expected_commit"
      responses:
        "204": {description: Dropped}
        "404": {$ref: "#/components/responses/Missing"}
        "409": {$ref: "#/components/responses/Refused"}
        default: {$ref: "#/components/responses/Failure"}

  /branches/{name}/log:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: getBranchLog
      summary: The commits that led to a branch's head, the latest first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: A page of commits
          content: {application/json: {schema: {$ref: "#/components/schemas/Commits"}}}
        "404": {$ref: "#/components/responses/Missing"}
        default: {$ref: "#/components/responses/Failure"}

  /tags:
    get:
      operationId: listTags
      summary: The tags that the caller may know, by name
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: A page of tags
          content: {application/json: {schema: {$ref: "#/components/schemas/Tags"}}}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createTag
      summary: Creates a tag
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewTag"}}}
      responses:
        "201":
          description: The new tag
          headers: {Location: {$ref: "#/components/headers/Location"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Tag"}}}
        "404": {$ref: "#/components/responses/Missing"}
        "409": {$ref: "#/components/responses/Refused"}
        default: {$ref: "#/components/responses/Failure"}

  /tags/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: getTag
      summary: One tag
      responses:
        "200":
          description: The tag
          content: {application/json: {schema: {$ref: "#/components/schemas/Tag"}}}
        "404": {$ref: "#/components/responses/Missing"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: dropTag
      summary: Drops a tag
      parameters:
        - $ref: "#/components/parameters/expected_commit"
      responses:
        "204": {description: Dropped}
        "404": {$ref: "#/components/responses/Missing"}
        "409": {$ref: "#/components/responses/Refused"}
        default: {$ref: "#/components/responses/Failure"}

  /compare:
    get:
      operationId: compare
      summary: What a source would bring to a target, by object
      parameters:
        - {name: target, in: query, required: true, schema: {$ref: "#/components/schemas/Text"}, description: "A branch, a tag or a commit's number"}
        - {name: source, in: query, required: true, schema: {$ref: "#/components/schemas/Text"}, description: "A branch, a tag or a commit's number"}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: A page of changes
          content: {application/json: {schema: {$ref: "#/components/schemas/Changes"}}}
        "404": {$ref: "#/components/responses/Missing"}
        default: {$ref: "#/components/responses/Failure"}

  /merges:
    post:
      operationId: merge
      summary: Merges a branch or tag into a branch, in one commit
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Merge"}}}
      responses:
        "200":
          description: There is no conflict
          content: {application/json: {schema: {$ref: "#/components/schemas/MergeResult"}}}
        "404": {$ref: "#/components/responses/Missing"}
        "409": {$ref: "#/components/responses/Refused"}
        default: {$ref: "#/components/responses/Failure"}

  /pipes/{name}/events:
    parameters:
      - $ref: "#/components/parameters/name"
    post:
      operationId: notifyPipe
      summary: Tells a pipe that the caller owns of new objects
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/S3Event"}}}
      responses:
        "204": {description: The objects that match the pipe's pattern are queued. Others are ignored.}
        "404": {$ref: "#/components/responses/Missing"}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: A token from CREATE TOKEN or /iceberg/v1/oauth/tokens, or a JWT of single sign-on

  parameters:
    name: {name: name, in: path, required: true, schema: {$ref: "#/components/schemas/Text"}, description: "Percent-encoded, a slash as %2F"}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    page_token: {name: page_token, in: query, schema: {$ref: "#/components/schemas/Text"}, description: The last reply's next_page_token}
    expected_commit: {name: expected_commit, in: query, schema: {$ref: "#/components/schemas/CommitId"}, description: Gives 409 unless it still stands there}

  headers:
    Location: {required: true, schema: {type: string}, description: The path of what was created}

  responses:
    Missing:
      description: There is no such branch, tag or commit
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Refused:
      description: Nothing has changed, because a branch has moved, a name is taken, or a merge has conflicts
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Failure:
      description: Any other failure, such as bad input (400, 413, 415), no login (401), no right (403) or a limit (408, 429)
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Text: {type: string, minLength: 1}
    CommitId: {type: integer, format: int64, minimum: 0, maximum: 999999999999999999}
    Count: {type: integer, format: int64, minimum: 0}
    Time: {type: string, format: date-time}
    NextPage: {type: string, description: Absent on the last page}
    Notices: {type: array, items: {type: string}, description: What the caller should know about a change that succeeded}
    Start:
      description: A branch, a tag or a commit's number. The default is main. An expected_commit is about this branch or tag.
      oneOf:
        - $ref: "#/components/schemas/Text"
        - $ref: "#/components/schemas/CommitId"

    NewBranch:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Text"}
        from: {$ref: "#/components/schemas/Start"}
        expected_commit: {$ref: "#/components/schemas/CommitId"}
        protected: {type: boolean, default: false, description: Ordinary users change it only by merge}
        ttl: {type: string, minLength: 1, example: 7 days, description: The time after which it is dropped. A protected branch cannot have one.}
    NewTag:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Text"}
        from: {$ref: "#/components/schemas/Start"}
        expected_commit: {$ref: "#/components/schemas/CommitId"}
    Merge:
      type: object
      additionalProperties: false
      description: >-
        `at` takes that commit of the source, whatever the source has done since.
        An expected commit gives 409 unless its branch still stands there. Upkeep does not count.
      required: [source, target]
      properties:
        source: {$ref: "#/components/schemas/Text"}
        target: {$ref: "#/components/schemas/Text"}
        at: {$ref: "#/components/schemas/CommitId"}
        expected_source_commit: {$ref: "#/components/schemas/CommitId"}
        expected_target_commit: {$ref: "#/components/schemas/CommitId"}
        on_conflict: {type: string, enum: [keep_source, keep_target], description: Settles conflicts of rows and keys}
        message: {$ref: "#/components/schemas/Text"}
        dry_run: {type: boolean, default: false, description: "Changes nothing, and gives 409 if the merge would"}
    S3Event:
      type: object
      description: An event as S3, MinIO or EventBridge sends it. Only the creation of an object counts, and only its bucket and key are read.
      properties:
        Records: {type: array, items: {type: object}, description: "Each has eventName, s3.bucket.name and the URL-encoded s3.object.key"}
        detail: {type: object, description: "EventBridge's, with bucket.name and object.key. It comes with detail-type."}
        Event: {type: string, enum: ["s3:TestEvent"], description: What S3 sends when a notification is set up}

    Branch:
      type: object
      additionalProperties: false
      required: [name, commit_id, created_by, created_at, protected]
      properties:
        name: {type: string}
        commit_id: {$ref: "#/components/schemas/CommitId"}
        created_by: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        protected: {type: boolean}
        expires_at: {$ref: "#/components/schemas/Time"}
        ahead: {type: integer, format: int64, description: Its commits that main lacks}
        behind: {type: integer, format: int64, description: The commits of main that it lacks}
        notices: {$ref: "#/components/schemas/Notices"}
    Branches:
      type: object
      additionalProperties: false
      required: [branches]
      properties:
        branches: {type: array, items: {$ref: "#/components/schemas/Branch"}}
        next_page_token: {$ref: "#/components/schemas/NextPage"}
    Tag:
      type: object
      additionalProperties: false
      required: [name, commit_id, created_by, created_at]
      properties:
        name: {type: string}
        commit_id: {$ref: "#/components/schemas/CommitId"}
        created_by: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        notices: {$ref: "#/components/schemas/Notices"}
    Tags:
      type: object
      additionalProperties: false
      required: [tags]
      properties:
        tags: {type: array, items: {$ref: "#/components/schemas/Tag"}}
        next_page_token: {$ref: "#/components/schemas/NextPage"}
    Commit:
      type: object
      additionalProperties: false
      required: [commit_id, branch, author, committed_at]
      properties:
        commit_id: {$ref: "#/components/schemas/CommitId"}
        parent_id: {$ref: "#/components/schemas/CommitId"}
        merged_id: {$ref: "#/components/schemas/CommitId"}
        branch: {type: string}
        author: {type: string}
        message: {type: string, description: Absent if the caller may not read it}
        committed_at: {$ref: "#/components/schemas/Time"}
    Commits:
      type: object
      additionalProperties: false
      required: [commits]
      properties:
        commits: {type: array, items: {$ref: "#/components/schemas/Commit"}}
        next_page_token: {$ref: "#/components/schemas/NextPage"}
    Change:
      type: object
      additionalProperties: false
      required: [schema_name, kind, change, definition_changed]
      properties:
        schema_name: {type: string}
        table_name: {type: string}
        kind: {type: string, enum: [schema, table, view]}
        change: {type: string, enum: [created, changed, renamed, dropped]}
        old_name: {type: string, description: Only if it was renamed}
        definition_changed: {type: boolean}
        rows_added: {$ref: "#/components/schemas/Count"}
        rows_removed: {$ref: "#/components/schemas/Count"}
    Changes:
      type: object
      additionalProperties: false
      required: [changes]
      properties:
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        next_page_token: {$ref: "#/components/schemas/NextPage"}
    MergeResult:
      type: object
      additionalProperties: false
      description: With the outcome `merged`, commit_id is the commit that this request made.
      required: [outcome]
      properties:
        outcome: {type: string, enum: [merged, nothing_to_merge, would_merge]}
        commit_id: {$ref: "#/components/schemas/CommitId"}
        notices: {$ref: "#/components/schemas/Notices"}
    Conflict:
      type: object
      additionalProperties: false
      required: [kind, detail]
      properties:
        object: {type: string, description: Absent if the caller may not know it}
        kind: {type: string, enum: [row, key, dropped, replaced, name, definition, dependency, not null, duplicate key]}
        count: {$ref: "#/components/schemas/Count"}
        sample_keys: {type: string, example: "(id)=(1), (2)", description: A few of those that the caller may see}
        detail: {type: string, description: Names the way out}
    Error:
      type: object
      additionalProperties: false
      required: [code, message]
      properties:
        code: {type: string, pattern: "^[0-9A-Z]{5}$", description: The SQLSTATE}
        message: {type: string}
        detail: {type: string}
        hint: {type: string}
        conflicts: {type: array, items: {$ref: "#/components/schemas/Conflict"}, description: Only for a merge that has conflicts}
