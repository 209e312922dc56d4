apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: tcid, app.kubernetes.io/component: web}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tcid, app.kubernetes.io/component: web}
    spec:
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001 # Lets this user read the key.
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: web
          image: tcid
          args: [tcid-bot, web, --host, 0.0.0.0]
          envFrom:
            - secretRef: {name: tcid-env}
          env:
            - name: TCID_PRIVATE_KEY_FILE # In place of the path in tcid-env.
              value: /key/app.pem
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: tcid-redis, key: password}
            - name: TCID_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@redis:6379
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            tcpSocket: {port: http}
            periodSeconds: 2
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 8
          # Not /healthz: it fails while Redis is down, which a restart cannot mend.
          livenessProbe:
            tcpSocket: {port: http}
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"] # Answers deliveries until the ingress has dropped this pod.
          resources:
            requests: {cpu: 100m, memory: 150Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: key, mountPath: /key, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: key
          secret: {secretName: tcid-key, defaultMode: 288} # 0440
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app.kubernetes.io/name: tcid, app.kubernetes.io/component: web}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: tcid, app.kubernetes.io/component: web}
